"""Draws the README's chart: chart.py FILE LEVEL NAME=SPEED=EXACT..."""

import sys

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import Patch

LABELS = {
    "pillow": "Pillow",
    "pillow-simd": "Pillow-SIMD",
    "cykooz": "fast_image_resize",
    "torch-channels-last": "torch",
    "tf": "TensorFlow",
}
COLORS = {"True": "#1f6fb2", "False": "#b8bcc2"}


def main() -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "samepix"})
    bars = sorted((bar.split("=") for bar in sys.argv[3:]), key=lambda bar: float(bar[1]))
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = figure.subplots()
    names, speeds = [LABELS.get(bar[0], bar[0]) for bar in bars], [float(bar[1]) for bar in bars]
    axes.bar_label(axes.barh(names, speeds, color=[COLORS[bar[2]] for bar in bars]), fmt="%.1f×", padding=3)
    axes.set_title(
        f"Resize speed against Pillow: 8-bit RGB, twelve cases, one thread, {sys.argv[2]}",
        loc="left",
        fontsize=11,
    )
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.set_xticks([])
    keys = [
        Patch(color=COLORS["True"], label="Pillow's pixels"),
        Patch(color=COLORS["False"], label="other pixels"),
    ]
    axes.legend(handles=keys, loc="lower right", frameon=False)
    figure.savefig(
        sys.argv[1],
        metadata={"Date": None, "Creator": None, "Type": None, "Format": None}
        if sys.argv[1].endswith("svg")
        else None,
    )


if __name__ == "__main__":
    main()
