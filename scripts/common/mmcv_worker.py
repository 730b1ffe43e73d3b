"""Runs in mmcv's own environment. Answers pickled requests with mmcv's result and gradient."""

import os
import pickle
import sys


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    import torch
    from mmcv.ops import roi_align_rotated

    torch.set_num_threads(1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        images, boxes, gradient, settings = pickle.load(sys.stdin.buffer)
        features = torch.tensor(images, requires_grad=True)
        pooled = roi_align_rotated(features, torch.tensor(boxes), *settings)
        pooled.backward(torch.tensor(gradient))
        assert features.grad is not None
        pickle.dump((pooled.detach().numpy(), features.grad.numpy()), answers)
        answers.flush()


if __name__ == "__main__":
    main()
