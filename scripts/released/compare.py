"""Holds this build to a released one: with its releases named, the same pixels, and its halted runs resume.

What the release refused may now work, and a few recipes that it took may now be refused.

Usage: python -m released.compare OLD_COMMAND NEW_COMMAND [RECIPES] [SEED]
"""

import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

INPUTS = Path(__file__).resolve().parents[2] / "tests" / "inputs"
RELEASES = Path(__file__).with_name("releases.txt")
REFUSED = "refused"
MOST_REFUSED = 0.1


def run(command: str, words: list[str], **settings: Any) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([command, *words], capture_output=True, check=False, **settings)


def methods_of(command: str) -> list[list[str]]:
    methods: list[list[str]] = []
    for library in json.loads(run(command, ["libraries", "--json"]).stdout)["libraries"]:
        for variant in library["variants"]:
            flags = [f"--{'' if on else 'no-'}{name}" for name, on in variant.items() if isinstance(on, bool)]
            methods.append(["--like", library["library"], "--mode", variant["mode"], *flags])
    return methods


def random_recipe(rng: random.Random, methods: list[list[str]]) -> list[str]:
    def side() -> int:
        return rng.randint(1, 40)

    def size() -> str:
        return f"{side()}x{side()}"

    presets = ["imagenet", "imagenet-v2", "timm", "clip", "clean-fid", "yolo", "meta-dataset"]
    sizes = [
        f"--size {size()}",
        f"--size {size()} --fit {rng.choice(['contain', 'cover', 'pad'])}",
        f"--size {rng.choice([f'{side()}x', f'x{side()}'])}",
        f"--short {side()} {rng.choice(['', '--max-size 41'])}",
        f"--long {side()}",
        f"--scale {rng.uniform(0.1, 2):.3f}x{rng.uniform(0.1, 2):.3f}",
        f"--crop {rng.choice([size(), side()])} --crop-fraction {rng.uniform(0.5, 1.2):.3f}",
    ]
    chances = [
        (0.15, f"--preset {rng.choice(presets)}"),
        (0.75, " ".join(rng.choice(methods))),
        (0.9, rng.choice(sizes)),
        (0.3, f"--crop {size()}"),
        (0.15, "--no-upscale"),
        (0.06, f"--box 0.5,1,{rng.uniform(3, 9):.2f},{rng.randint(3, 9)}"),
        (0.04, "--reducing-gap 2"),
        (0.15, "--draft"),
        (0.35, f"--color {rng.choice(['keep', 'rgb', 'bgr', 'rgba', 'gray'])}"),
        (0.15, "--color-last"),
        (0.2, "--exif apply"),
        (0.15, f"--background {rng.choice(['red', '30', '1,2,3,4'])}"),
        (0.15, f"--fill {rng.choice(['114', 'blue'])}"),
        (0.1, f"--compute {rng.choice(['f32', 'f64'])}"),
        (0.1, "--clamp 10:200"),
        (0.15, f"--range {rng.choice(['0:1', '-1:1'])}"),
        (0.15, "--mean 0.4 --std 0.3"),
        (0.1, rng.choice(["--reciprocal", "--range-first", "--normalize-first", "--no-normalize"])),
        (0.15, f"--dtype {rng.choice(['u8', 'u16', 'i32', 'f16', 'bf16', 'f32', 'f64'])}"),
        (0.2, f"--layout {rng.choice(['hwc', 'chw'])}"),
        (0.05, rng.choice(["--jpeg-dct fast", "--input-layout chw"])),
    ]
    return [word for chance, words in chances if rng.random() < chance for word in words.split()]


def has_wide_type(command: str, path: str) -> bool:
    header = run(command, [path, "--format", "npy"]).stdout[:64]
    return any(code in header for code in (b"u2'", b"i4'", b"f8'"))


def compare_recipe(old: str, new: str, words: list[str]) -> tuple[bool, str | None]:
    """Whether the release took the recipe, and what has changed."""
    before, after = run(old, words), run(new, [*words, "--releases", str(RELEASES)])
    if after.returncode < 0:
        return False, f"signal {-after.returncode}: {after.stderr!r}"
    if before.returncode:
        return False, None
    if before.stdout != after.stdout and "--compute" not in words and has_wide_type(old, words[0]):
        # The changelog's upgrade step.
        after = run(new, [*words, "--releases", str(RELEASES), "--compute", "f32"])
    return True, REFUSED if after.returncode else None if before.stdout == after.stdout else "other pixels"


def visible_files(folder: Path) -> dict[Path, bytes]:
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def file_limit(size: int) -> Callable[[], None]:
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def compare_job(old: str, new: str, words: list[str], room: Path, limit: int) -> tuple[bool, str | None]:
    """The release is stopped by a limit on file sizes. Returns whether it was, and what went wrong."""
    whole, halted = room / "whole", room / "halted"
    for folder in (whole, halted):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    status = run(old, words, cwd=whole).returncode
    if status not in (0, 3) or run(old, words, cwd=halted, preexec_fn=file_limit(limit)).returncode == status:
        return False, None
    if not any(halted.rglob(".samepix*.state")):
        return False, None
    resumed = run(new, [*words, "--resume"], cwd=halted)
    if resumed.returncode not in (0, 3):
        return True, f"status {resumed.returncode}: {resumed.stderr!r}"
    return True, None if visible_files(whole) == visible_files(halted) else "the outputs differ"


def main(old: str, new: str, recipes: str = "600", seed: str = "1") -> int:
    rng = random.Random(int(seed))
    methods = methods_of(old)
    inputs = sorted(path for path in INPUTS.iterdir() if run(old, [str(path), "-f", "raw"]).returncode == 0)
    failures, taken, refused, halted = [], 0, 0, 0
    for _ in range(int(recipes)):
        words = [str(rng.choice(inputs)), "--format", "npy", *random_recipe(rng, methods)]
        was_taken, change = compare_recipe(old, new, words)
        taken += was_taken
        refused += change == REFUSED
        failures += [f"{' '.join(words)}: {change}"] if change not in (None, REFUSED) else []
    jobs = int(recipes) // 15
    with tempfile.TemporaryDirectory() as name:
        room = Path(name)
        for index, path in enumerate(path for path in inputs * 2 if path.suffix != ".npy"):
            (room / "in" / f"class{index % 3}").mkdir(parents=True, exist_ok=True)
            shutil.copy(path, room / "in" / f"class{index % 3}" / f"{index}-{path.name}")
        for _ in range(jobs):
            output = rng.choice(["tree/", "stack.npy", "s-%d.tar", "s-%d.tfrecord", "s-%d.npy"])
            words = ["../in", "-o", output, "--labels", "dirs", "--on-error", "skip"]
            # The bytes of a tensor are its pixels; those of a picture are the encoder's choice.
            words += [] if output.endswith(".npy") else ["--format", "npy"]
            words += ["--shard-size", "7", "--shuffle", "3"] if "%" in output else []
            words += [*random_recipe(rng, methods), "--crop", "9"]
            was_halted, change = compare_job(old, new, words, room, rng.randint(600, 6000))
            halted += was_halted
            failures += [f"{' '.join(words)}: {change}"] if change else []
    print(*failures[:20], sep="\n")
    print(
        f"released: {recipes} recipes ({taken} valid, {refused} now refused), {jobs} jobs ({halted} halted), "
        f"{len(failures)} changed"
    )
    return int(bool(failures) or refused >= MOST_REFUSED * taken or not halted)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
