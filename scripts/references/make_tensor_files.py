"""Saves one small picture as torch, NumPy and safetensors do, for the tests and the fuzzer of compare."""

import zipfile

import numpy as np
import torch
from safetensors.torch import save_file
from torchvision import tv_tensors

from common.command import ROOT

FOLDER = ROOT / "tests" / "fuzz" / "seeds" / "tensor_file"


class Intruder:
    """Whoever runs its pickle gets a file named "ran"."""

    def __reduce__(self) -> tuple[object, tuple[str, str]]:
        return open, ("ran", "w")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    planes = torch.arange(90.0).reshape(3, 5, 6)
    larger = torch.zeros(2, 7, 12, 3)
    larger[1, 2:, ::2] = planes.permute(1, 2, 0)
    np.save(FOLDER / "expected.npy", planes.numpy())
    torch.save(planes[None], FOLDER / "batch.pt")
    torch.save(larger[1, 2:, ::2].permute(2, 0, 1), FOLDER / "view.pt")
    torch.save(tv_tensors.Image(planes.to(torch.uint8)), FOLDER / "subclass.pt", pickle_protocol=5)
    torch.save([torch.nn.Parameter(planes.bfloat16()), torch.tensor([7]), Intruder()], FOLDER / "list.pt")
    torch.save({"mask": planes[0], "input": planes.to(torch.uint16), "scale": 0.5}, FOLDER / "two.pt")
    torch.save(planes, FOLDER / "old.pt", _use_new_zipfile_serialization=False)
    np.savez(FOLDER / "stored.npz", planes[None].numpy(), label=np.array(7))
    np.savez_compressed(FOLDER / "deflated.npz", mask=planes[0].numpy(), pixel_values=planes.numpy())
    save_file({"x": planes[None].half(), "label": torch.tensor([7])}, FOLDER / "half.safetensors", {"a": "b"})
    for name in ("list", "subclass"):
        with zipfile.ZipFile(FOLDER / f"{name}.pt") as archive:
            (FOLDER / f"{name}.pkl").write_bytes(archive.read(f"{name}/data.pkl"))


if __name__ == "__main__":
    main()
