"""Times torch's interpolate on the batch of tests/c/gpu_benchmark.c, and prints lines of the same form.

Usage: torch_on_gpu.py IMAGES [DEVICE]
"""

import sys
import time
from collections.abc import Callable

import torch


def resize(batch: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.interpolate(batch, (224, 224), mode="bicubic", antialias=True)


def resize_bytes(batch: torch.Tensor) -> torch.Tensor:
    """As torchvision does on a GPU, where interpolate has no 8-bit filter."""
    return resize(batch.float()).clamp_(0, 255).round_().byte()


def best_milliseconds(action: Callable[[], torch.Tensor]) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        if action().is_cuda:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    # The first round also waits for the work that was queued before it.
    return 1000 * min(times[1:])


def main() -> None:
    count, device = int(sys.argv[1]), torch.device(sys.argv[2] if len(sys.argv) > 2 else "cuda")
    pixels = torch.randint(256, (count, 3, 1080, 1920), dtype=torch.uint8, device=device)
    samples = pixels.numel() + count * 3 * 224 * 224
    print(f"# torch {torch.__version__} on {device}")
    fastest = float("inf")
    for layout in (torch.contiguous_format, torch.channels_last):
        floats = pixels.float().contiguous(memory_format=layout)
        fastest = min(fastest, best_milliseconds(lambda: resize(floats)))  # noqa: B023 (called at once)
    print(f"interpolate-f32-kernels {fastest:.4f} {4 * samples}")
    print(f"interpolate-u8-kernels {best_milliseconds(lambda: resize_bytes(pixels)):.4f} {samples}")
    on_host = pixels.cpu().pin_memory() if pixels.is_cuda else pixels
    whole = best_milliseconds(lambda: resize_bytes(on_host.to(device, non_blocking=True)).cpu())
    print(f"interpolate-u8-transfers {whole:.4f} {pixels.numel()}")


if __name__ == "__main__":
    main()
