"""Decodes files straight into PyTorch's CUDA tensors, on PyTorch's stream.

It checks the pixels against the CPU backend's, and the order of work with a delay kernel.

    python3 decode_to_torch.py FILE...
"""

import sys
from pathlib import Path

import torch
from cudaintra import BACKEND_CPU, Batch, Decoder, Submission

# About half a second.
DELAY_CYCLES = 1_000_000_000


def empty_tensors(batch: Batch, device: str) -> list[torch.Tensor]:
    return [
        torch.empty(group.shape, dtype=getattr(torch, group.sample_type), device=device)
        for group in batch.groups
    ]


def submit(decoder: Decoder, batch: Batch, tensors: list[torch.Tensor], stream: int) -> Submission:
    memory = [(tensor.data_ptr(), tensor.nbytes) for tensor in tensors]
    return Submission(decoder, batch, memory, stream)


def require_equal(what: str, actual: list[torch.Tensor], expected: list[torch.Tensor]) -> None:
    for ours, theirs in zip(actual, expected, strict=True):
        if not torch.equal(ours.cpu().view(torch.uint8), theirs.view(torch.uint8)):
            sys.exit(f"FAILED: {what}")
    print(f"ok: {what}")


def decode_and_check(decoder: Decoder, batch: Batch, expected: list[torch.Tensor]) -> None:
    """What a training loop does: the host queues the work, and the stream keeps it in order."""
    stream = torch.cuda.current_stream().cuda_stream
    tensors = empty_tensors(batch, "cuda")
    with submit(decoder, batch, tensors, stream) as submission:
        submission.stream_wait(stream)
        # PyTorch's operations on the tensors go here. Leaving the block waits for the decoding.
        require_equal("the tensors hold the CPU's pixels", tensors, expected)


def check_order(decoder: Decoder, batch: Batch, expected: list[torch.Tensor]) -> None:
    """One stream fills the tensors after a delay, and another copies them with none."""
    before, after = torch.cuda.Stream(), torch.cuda.Stream()
    tensors, copies = empty_tensors(batch, "cuda"), empty_tensors(batch, "cuda")
    # A kernel's first launch waits for the whole device, so there is a round with no delay.
    for delay in (1, DELAY_CYCLES):
        for tensor in tensors:
            tensor.view(torch.uint8).zero_()
        torch.cuda.synchronize()
        with torch.cuda.stream(before):
            torch.cuda._sleep(delay)
            for tensor in tensors:
                tensor.view(torch.uint8).fill_(0x5A)
        with submit(decoder, batch, tensors, before.cuda_stream) as submission:
            submission.stream_wait(after.cuda_stream)
            with torch.cuda.stream(after):
                for copy, tensor in zip(copies, tensors, strict=True):
                    copy.copy_(tensor)
            was_delayed = submission.is_pending() and not before.query()
            torch.cuda.synchronize()
    if not was_delayed:
        sys.exit("FAILED: the delay ended before the work was queued; give fewer files")
    print("ok: the host did not wait for the delay")
    require_equal("the decoder wrote after one stream's earlier work", tensors, expected)
    require_equal("another stream read after the decoder wrote", copies, expected)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    files = [Path(name).read_bytes() for name in sys.argv[1:]]
    with Decoder(BACKEND_CPU) as cpu, Batch(cpu, files) as batch:
        expected = empty_tensors(batch, "cpu")
        with submit(cpu, batch, expected, 0) as submission:
            submission.wait()
        for group in batch.groups:
            print(f"a tensor of {group.sample_type} with shape {group.shape}")
        with Decoder(device=torch.cuda.current_device()) as gpu:
            decode_and_check(gpu, batch, expected)
            check_order(gpu, batch, expected)
            print(f"{gpu.counter('frames')} images in {gpu.counter('launches')} kernel launches")


if __name__ == "__main__":
    main()
