"""Counts the instructions of a resize on Arm, tables included, from qemu's log of the blocks it runs."""

import subprocess
from pathlib import Path

from bench.report import common_arguments, figure, publish
from common.command import ROOT, SAMEPIX

RESIZES = [
    *(f"pillow {mode} u8 500x375x3 341x256" for mode in ("bilinear", "bicubic", "lanczos3")),
    *(f"pillow {mode} u8 960x540x3 112x112" for mode in ("bilinear", "bicubic")),
    "pillow bicubic u8 256x256x3 512x512",
    "torch bicubic+aa u8 500x375x3 341x256",
    "opencv bilinear u8 500x375x3 341x256",
    "opencv bicubic u8 500x375x3 341x256",
    "opencv bilinear f32 500x375x3 341x256",
]
LEVELS = ["neon", "neon-dotprod"]


def instructions(checker: Path, level: str, resizes: list[str]) -> int:
    words = ["qemu-aarch64", "-d", "in_asm,exec,nochain", str(checker), level, "--once", *resizes]
    lengths: dict[int, int] = {}
    total, block = 0, None
    with subprocess.Popen(words, stderr=subprocess.PIPE) as qemu:
        assert qemu.stderr
        for line in qemu.stderr:
            if line.startswith(b"Trace"):
                total += lengths[int(line.split(b"/")[1], 16)]
            elif line.startswith(b"0x"):
                if block is None:
                    block = int(line.split(b":")[0], 16)
                    lengths[block] = 0
                lengths[block] += 1
            else:
                block = None
    if qemu.returncode:
        raise subprocess.CalledProcessError(qemu.returncode, words)
    return total


def main() -> None:
    options = common_arguments(__doc__).parse_args()
    build = Path(SAMEPIX).with_name("arm")
    checker = build / "bare" / "check_kernels"
    settings = [f"BUILD={build}", "CC=aarch64-linux-gnu-gcc", "CUDA=0", "CFLAGS=-O2"]
    subprocess.run(["make", "-s", "-C", str(ROOT), *settings, str(checker)], check=True)
    start_up = instructions(checker, LEVELS[0], [])
    rows = [
        [
            f"`{resize}`",
            *(figure((instructions(checker, level, [resize]) - start_up) / 1e6) for level in LEVELS),
        ]
        for resize in RESIZES
        if options.only in resize
    ]
    publish(["Instructions, in millions", *LEVELS], rows, options.page)


if __name__ == "__main__":
    main()
