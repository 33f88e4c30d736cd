/* libcudaintra decodes batches of JPEG 2000, HTJ2K and JPEG XR images on an NVIDIA GPU or the CPU,
 * and writes HTJ2K.
 *
 *   inputs -> batch (read once, grouped by shape) -> submission (decoding) -> pixels
 *   pictures, or classic inputs -> encoding -> HTJ2K
 *
 * A struct that starts with `struct_size` may grow. Zero it, which selects every default, and set
 * `struct_size` to its sizeof, also in each element of an array. Enumerations may gain values.
 *
 * Any thread may make any call, also on the same handle at once, except to destroy it. Handles may
 * be destroyed in any order, and destroying null does nothing.
 *
 * In a child of fork(), batches go on working. The parent's other handles can only be
 * destroyed: any other call on them gives CUDAINTRA_INVALID_ARGUMENT. */
#ifndef CUDAINTRA_H
#define CUDAINTRA_H

/* NOLINTBEGIN(readability-identifier-naming,modernize-*): this is C. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cudaintra_status {
  CUDAINTRA_OK = 0,
  /* The submission has not finished. */
  CUDAINTRA_PENDING = 1,
  /* Some images have an error of their own, and the rest are decoded. */
  CUDAINTRA_SOME_FAILED = 2,
  /* The call was refused, and nothing was started. */
  CUDAINTRA_INVALID_ARGUMENT = 3,
  CUDAINTRA_DAMAGED = 4,
  CUDAINTRA_UNSUPPORTED = 5,
  CUDAINTRA_OVER_LIMIT = 6,
  CUDAINTRA_OUT_OF_MEMORY = 7,
  /* There is no usable GPU, or a CUDA call failed. */
  CUDAINTRA_DEVICE_ERROR = 8,
  /* The GPU failed and may still write the destinations: never reuse or free them. */
  CUDAINTRA_COMPLETION_UNCERTAIN = 9
} cudaintra_status;

/* Such as "0.1.0". */
const char* cudaintra_version(void);

/* Why this thread's last unsuccessful call was so. Valid until its next one. */
const char* cudaintra_last_error(void);

/* Decoders */

typedef struct cudaintra_decoder cudaintra_decoder;

typedef enum cudaintra_backend {
  CUDAINTRA_BACKEND_CUDA = 0,
  CUDAINTRA_BACKEND_CPU = 1
} cudaintra_backend;

typedef enum cudaintra_log_level {
  /* Work goes on, but worse than it should. */
  CUDAINTRA_LOG_WARNING = 0,
  /* Decisions that stand, such as the device and the budgets, with their reasons. */
  CUDAINTRA_LOG_INFO = 1,
  /* Decisions that may change from moment to moment. */
  CUDAINTRA_LOG_DEBUG = 2
} cudaintra_log_level;

/* Called on any thread, also on several at once. The message is one line for people to read, valid
 * during the call. The callback must not wait for a submission, nor destroy a handle. */
typedef void (*cudaintra_log_callback)(void* context, cudaintra_log_level level,
                                       const char* message);

typedef struct cudaintra_decoder_options {
  size_t struct_size;
  cudaintra_backend backend;
  /* The decoder uses this device's primary context, as the CUDA runtime and PyTorch do, */
  int32_t device;
  /* unless this is a CUcontext, which must outlive the decoder and its submissions. */
  void* context;
  /* Bounds on the work in flight, for each codec. Zero is automatic. */
  uint64_t max_device_bytes;
  uint64_t max_host_bytes;
  uint32_t max_images;
  uint32_t max_threads;
  /* Not zero: fills in the counters whose names end in "-ns". */
  uint32_t time_stages;
  uint32_t reserved;
  /* If set, gets the messages up to `log_level`, until the decoder and its submissions are
   * destroyed. */
  cudaintra_log_callback log;
  void* log_context;
  cudaintra_log_level log_level;
  uint32_t reserved2;
} cudaintra_decoder_options;

/* Null options are the defaults. */
cudaintra_status cudaintra_decoder_create(const cudaintra_decoder_options* options,
                                          cudaintra_decoder** decoder);
void cudaintra_decoder_destroy(cudaintra_decoder* decoder);

/* The counters' names in turn, and null after the last. */
const char* cudaintra_counter_name(size_t index);
cudaintra_status cudaintra_decoder_counter(const cudaintra_decoder* decoder, const char* name,
                                           uint64_t* value);

/* Batches */

typedef struct cudaintra_batch cudaintra_batch;

typedef struct cudaintra_rect {
  uint32_t x, y, width, height;
} cudaintra_rect;

typedef enum cudaintra_sample_type {
  CUDAINTRA_UINT8 = 0,
  CUDAINTRA_INT8 = 1,
  CUDAINTRA_UINT16 = 2,
  CUDAINTRA_INT16 = 3,
  CUDAINTRA_UINT32 = 4,
  CUDAINTRA_INT32 = 5,
  CUDAINTRA_FLOAT16 = 6,
  CUDAINTRA_FLOAT32 = 7
} cudaintra_sample_type;

typedef enum cudaintra_color {
  CUDAINTRA_COLOR_UNKNOWN = 0,
  CUDAINTRA_COLOR_GREY = 1,
  CUDAINTRA_COLOR_RGB = 2,
  CUDAINTRA_COLOR_YUV = 3,
  CUDAINTRA_COLOR_XYZ = 4,
  CUDAINTRA_COLOR_CMYK = 5,
  /* Three mantissas, each worth 2^(E - 136), and their exponent E. */
  CUDAINTRA_COLOR_RGBE = 6
} cudaintra_color;

typedef enum cudaintra_conversion {
  /* The file's own samples, after any palette. */
  CUDAINTRA_CONVERT_NOTHING = 0,
  /* Three unsigned channels of full size and 8 to 16 bits, as the GStreamer elements show them. */
  CUDAINTRA_CONVERT_TO_RGB = 1,
  /* The same with any alpha, but only if the file's channels differ in size. */
  CUDAINTRA_CONVERT_SUBSAMPLED = 2,
  /* The codestream's components, with no palette applied. */
  CUDAINTRA_KEEP_PALETTE_INDICES = 3
} cudaintra_conversion;

typedef enum cudaintra_range {
  CUDAINTRA_RANGE_UNKNOWN = 0,
  CUDAINTRA_RANGE_FULL = 1,
  CUDAINTRA_RANGE_NARROW = 2
} cudaintra_range;

/* What is made of an image's samples, in the order of these fields. It is copied. */
typedef struct cudaintra_shaping {
  size_t struct_size;
  /* What a container would say of an image that does not say it: RGB, YUV or XYZ, the code points
   * of ITU-T H.273, and the range. Zero says nothing. A slide's YCbCr is YUV, matrix 6, and full.
   */
  cudaintra_color assumed_color;
  uint32_t assumed_matrix, assumed_transfer;
  cudaintra_range assumed_range;
  cudaintra_conversion conversion;
  /* Not zero: the output has the region's size wherever that lies, and is zero beyond the image. */
  uint32_t pads;
  /* The channels to output, in this order. With none, all. */
  const uint32_t* channels;
  size_t channel_count;
  /* Zero, CUDAINTRA_FLOAT16 or CUDAINTRA_FLOAT32. Integers then run from 0 to 1, or from -1 if they
   * are signed, before they are scaled. */
  cudaintra_sample_type float_type;
  /* Floats are multiplied by a scale, and an offset is added. Each array is null, or has so many:
   * one for all channels, or one for each that is output. */
  uint32_t scale_count;
  const float* scales;
  const float* offsets;
} cudaintra_shaping;

typedef struct cudaintra_input {
  size_t struct_size;
  /* A file or codestream in host memory. It is not copied: it must stay as it is until every batch
   * that holds it is destroyed, and every submission of those has finished. */
  const void* data;
  size_t size;
  /* In full-resolution pixels. All zero is the whole image. */
  cudaintra_rect region;
  /* An image is refused if more pixels would be decoded for it. Zero is 2^28. */
  uint64_t max_pixels;
  /* Halves the width and height so many times. */
  uint32_t reduce;
  uint32_t reserved;
  /* Null leaves the samples as they are. Inputs may share one. */
  const cudaintra_shaping* shaping;
  /* If that pads: so many of the region's first columns and rows lie before the image. */
  uint32_t left_padding, top_padding;
} cudaintra_input;

/* Reads the inputs' headers. A bad input fails only its own image. The batch suits any decoder;
 * `decoder` only lends its threads, and may be null. */
cudaintra_status cudaintra_inspect(cudaintra_decoder* decoder, const cudaintra_input* inputs,
                                   size_t count, cudaintra_batch** batch);
/* The same, and also parses the packets, which each decode would otherwise do anew. */
cudaintra_status cudaintra_prepare(cudaintra_decoder* decoder, const cudaintra_input* inputs,
                                   size_t count, cudaintra_batch** batch);

typedef struct cudaintra_pick {
  const cudaintra_batch* batch;
  size_t index;
} cudaintra_pick;

/* Makes a batch of images from others, without reading them again. */
cudaintra_status cudaintra_regroup(const cudaintra_pick* picks, size_t count,
                                   cudaintra_batch** batch);
/* Makes a batch in which each image that could not be read has a place in the first group, if there
 * is one. It keeps its error, and its place gets zeros. So a tensor's rows are those of the inputs.
 */
cudaintra_status cudaintra_fill_gaps(const cudaintra_batch* batch, cudaintra_batch** filled);
void cudaintra_batch_destroy(cudaintra_batch* batch);

/* Images whose channels have the same sizes and sample type. */
typedef struct cudaintra_group {
  size_t struct_size;
  size_t image_count;
  /* Their places in the batch, ascending. Valid as long as the batch. */
  const size_t* indices;
  /* Of one image without padding. */
  size_t image_bytes;
  uint32_t width, height, channel_count;
  cudaintra_sample_type sample_type;
} cudaintra_group;

/* Groups are in the order of their first images. An image with an error is in none, unless
 * it fills a gap. */
size_t cudaintra_batch_group_count(const cudaintra_batch* batch);
cudaintra_status cudaintra_batch_group(const cudaintra_batch* batch, size_t index,
                                       cudaintra_group* group);

typedef struct cudaintra_image {
  size_t struct_size;
  /* The cause of the error; with CUDAINTRA_OK, of damage that leaves a picture; else "". Valid as
   * long as the batch or submission that was asked. */
  const char* message;
  cudaintra_status status;
  /* The rest is zero for an image that could not be read, but for the place of one that fills a
   * gap. */
  cudaintra_color color;
  /* What is decoded, in full-resolution pixels: the region, clipped to the image. */
  cudaintra_rect rect;
  uint32_t full_width, full_height;
  size_t group, index_in_group;
  /* What a conversion to RGB could not honour, such as an ICC profile; else "". */
  const char* warning;
} cudaintra_image;

cudaintra_status cudaintra_batch_image(const cudaintra_batch* batch, size_t index,
                                       cudaintra_image* image);

typedef enum cudaintra_role {
  CUDAINTRA_ROLE_COLOR = 0,
  CUDAINTRA_ROLE_ALPHA = 1,
  CUDAINTRA_ROLE_PREMULTIPLIED_ALPHA = 2,
  CUDAINTRA_ROLE_OTHER = 3
} cudaintra_role;

/* A component, in the order that the file gives them, after its palette and any shaping. */
typedef struct cudaintra_channel {
  size_t struct_size;
  uint32_t width, height;
  /* The values are the low `depth` bits of the samples, and `fraction_bits` follow the point. */
  uint32_t depth, fraction_bits;
  uint32_t is_signed;
  cudaintra_role role;
  /* It has a sample for so many pixels each way. */
  uint32_t dx, dy;
} cudaintra_channel;

cudaintra_status cudaintra_batch_channel(const cudaintra_batch* batch, size_t image, size_t index,
                                         cudaintra_channel* channel);

/* How an image is coded, whatever its region and `reduce`. */
typedef struct cudaintra_structure {
  size_t struct_size;
  /* Null if the file has none. Valid as long as the batch. */
  const void* icc_profile;
  size_t icc_profile_size;
  /* The rest is zero for JPEG XR. `reduce` saves work up to so many levels. */
  uint32_t levels;
  /* Not zero for the 5/3 wavelet. The image is then lossless, unless its coding was cut short. */
  uint32_t is_reversible;
  uint32_t tiles_across, tiles_down, tile_width, tile_height;
  /* Where the image and its first tile start on the reference grid. Both are usually zero. */
  uint32_t x0, y0, tile_x0, tile_y0;
} cudaintra_structure;

cudaintra_status cudaintra_batch_structure(const cudaintra_batch* batch, size_t image,
                                           cudaintra_structure* structure);

/* Submissions */

typedef struct cudaintra_submission cudaintra_submission;

typedef enum cudaintra_layout {
  /* A plane for each channel: NCHW, if they are of one size. */
  CUDAINTRA_PLANAR = 0,
  /* One plane for each image: NHWC. The channels must be of one size. */
  CUDAINTRA_INTERLEAVED = 1
} cudaintra_layout;

typedef enum cudaintra_memory {
  /* The GPU's with the CUDA backend, and the host's with the CPU backend. */
  CUDAINTRA_MEMORY_DEFAULT = 0,
  CUDAINTRA_MEMORY_DEVICE = 1,
  CUDAINTRA_MEMORY_HOST = 2
} cudaintra_memory;

/* In bytes. `data` and `pitch` are multiples of the sample's size. */
typedef struct cudaintra_plane {
  void* data;
  size_t size, pitch;
} cudaintra_plane;

/* Where a group goes. With neither `data` nor `planes`, the decoder provides dense memory. */
typedef struct cudaintra_output {
  size_t struct_size;
  cudaintra_layout layout;
  cudaintra_memory memory;
  /* Dense: the planes follow each other, image after image, with no padding. */
  void* data;
  size_t size;
  /* Or each plane by itself, in the same order. */
  const cudaintra_plane* planes;
  size_t plane_count;
} cudaintra_output;

/* Checks the outputs and starts decoding, without waiting. There is an output for each group, or
 * none for the defaults. Device memory is written after the work queued so far on `stream`, a
 * CUstream or cudaStream_t; null is the legacy default stream. */
cudaintra_status cudaintra_submit(cudaintra_decoder* decoder, const cudaintra_batch* batch,
                                  const cudaintra_output* outputs, size_t output_count,
                                  void* stream, cudaintra_submission** submission);

/* Both give CUDAINTRA_OK, SOME_FAILED, DEVICE_ERROR or COMPLETION_UNCERTAIN once the submission
 * has finished. Until then, polling gives CUDAINTRA_PENDING. */
cudaintra_status cudaintra_submission_poll(cudaintra_submission* submission);
cudaintra_status cudaintra_submission_wait(cudaintra_submission* submission);

/* Makes the stream's later work wait for the pixels. Blocks until all the decoding is queued on the
 * GPU, or has finished if any output is in host memory. The status is that of what is known by
 * then. After CUDAINTRA_DEVICE_ERROR the stream may not be waiting. */
cudaintra_status cudaintra_submission_stream_wait(cudaintra_submission* submission, void* stream);

/* A group's dense memory, or null if it has none. The decoder's own goes with the submission. */
void* cudaintra_submission_data(const cudaintra_submission* submission, size_t group);

/* Says that work on any stream may still read the decoder's own device memory when the submission
 * is destroyed. That memory is then reused only after all the work queued in the context by then.
 */
cudaintra_status cudaintra_submission_share(cudaintra_submission* submission);

/* An image's outcome. Gives CUDAINTRA_PENDING until the submission has finished. */
cudaintra_status cudaintra_submission_image(cudaintra_submission* submission, size_t index,
                                            cudaintra_image* image);

/* Drops the work that has not started, and waits for the rest. Gives CUDAINTRA_OK, after which
 * nothing touches the inputs or the destinations, or CUDAINTRA_COMPLETION_UNCERTAIN. */
cudaintra_status cudaintra_submission_destroy(cudaintra_submission* submission);

/* Encoders */

typedef struct cudaintra_encoder cudaintra_encoder;

/* They mean the same as for a decoder. */
typedef cudaintra_decoder_options cudaintra_encoder_options;

cudaintra_status cudaintra_encoder_create(const cudaintra_encoder_options* options,
                                          cudaintra_encoder** encoder);
void cudaintra_encoder_destroy(cudaintra_encoder* encoder);
cudaintra_status cudaintra_encoder_counter(const cudaintra_encoder* encoder, const char* name,
                                           uint64_t* value);

typedef enum cudaintra_mode {
  CUDAINTRA_MODE_LOSSLESS = 0,
  CUDAINTRA_MODE_QUALITY = 1,
  CUDAINTRA_MODE_SIZE = 2
} cudaintra_mode;

typedef enum cudaintra_profile {
  CUDAINTRA_PROFILE_NONE = 0,
  /* IMF Application 2E. */
  CUDAINTRA_PROFILE_IMF = 1,
  /* RPCL with TLM. */
  CUDAINTRA_PROFILE_DICOM = 2
} cudaintra_profile;

typedef enum cudaintra_progression {
  CUDAINTRA_RPCL = 0,
  CUDAINTRA_LRCP = 1,
  CUDAINTRA_RLCP = 2,
  CUDAINTRA_PCRL = 3,
  CUDAINTRA_CPRL = 4
} cudaintra_progression;

typedef enum cudaintra_container {
  CUDAINTRA_CODESTREAM = 0,
  /* A file, which also tells the colour space and the alpha channel. */
  CUDAINTRA_JPH = 1
} cudaintra_container;

/* For `levels`, where zero is the default. */
#define CUDAINTRA_NO_LEVELS (-1)

typedef struct cudaintra_encode_settings {
  size_t struct_size;
  cudaintra_mode mode;
  /* For CUDAINTRA_MODE_QUALITY: a Q-factor from 1 to 100. Zero is 90. */
  uint32_t quality;
  /* For CUDAINTRA_MODE_SIZE: no image is larger. */
  uint64_t image_bytes;
  cudaintra_profile profile;
  cudaintra_container container;
  /* Of the wavelet. Zero is five, or what suits the size. */
  int32_t levels;
  cudaintra_progression progression;
  /* Zero is 64. */
  uint32_t block_width, block_height;
} cudaintra_encode_settings;

/* Its memory is not copied: it must stay as it is until the encoding has finished. */
typedef struct cudaintra_picture {
  size_t struct_size;
  uint32_t width, height, channel_count;
  /* One of the four of 8 or 16 bits. */
  cudaintra_sample_type sample_type;
  /* Zero is all of the type's bits. A value beyond the depth is clipped. */
  uint32_t depth;
  /* Any but CMYK and RGBE. With a known one, one more channel than it has colours is alpha. */
  cudaintra_color color;
  /* The subsampling of planar YUV's second and third channels, whose sizes round up. Zero is 1. */
  uint32_t chroma_dx, chroma_dy;
  cudaintra_layout layout;
  cudaintra_memory memory;
  /* Dense: the planes follow each other with no padding. */
  const void* data;
  size_t size;
  /* Or each plane by itself. */
  const cudaintra_plane* planes;
  size_t plane_count;
} cudaintra_picture;

typedef struct cudaintra_encoding cudaintra_encoding;

/* Checks the pictures and starts encoding, without waiting. Null settings are the defaults. A
 * picture that the settings do not suit fails only its own image. Device memory is read after the
 * work queued so far on `stream`, as for cudaintra_submit. */
cudaintra_status cudaintra_encode(cudaintra_encoder* encoder,
                                  const cudaintra_encode_settings* settings,
                                  const cudaintra_picture* pictures, size_t count, void* stream,
                                  cudaintra_encoding** encoding);

/* Starts recoding classic JPEG 2000 as HTJ2K that decodes to the same samples. The inputs have no
 * region, `reduce` or shaping. A damaged one fails only its own image. */
cudaintra_status cudaintra_transcode(cudaintra_encoder* encoder, cudaintra_container container,
                                     const cudaintra_input* inputs, size_t count,
                                     cudaintra_encoding** encoding);

/* As those of a submission. */
cudaintra_status cudaintra_encoding_poll(cudaintra_encoding* encoding);
cudaintra_status cudaintra_encoding_wait(cudaintra_encoding* encoding);
cudaintra_status cudaintra_encoding_destroy(cudaintra_encoding* encoding);

/* Both pointers are valid as long as the encoding. */
typedef struct cudaintra_encoded_image {
  size_t struct_size;
  /* The cause of the error, or "". */
  const char* message;
  /* In host memory. Null after an error. */
  const void* data;
  size_t size;
  cudaintra_status status;
  uint32_t reserved;
} cudaintra_encoded_image;

/* Gives CUDAINTRA_PENDING until the encoding has finished. */
cudaintra_status cudaintra_encoding_image(cudaintra_encoding* encoding, size_t index,
                                          cudaintra_encoded_image* image);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(readability-identifier-naming,modernize-*) */

#endif
