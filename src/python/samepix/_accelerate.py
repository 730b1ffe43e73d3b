"""samepix.accelerate."""

from typing import Any, TypeVar

from samepix._errors import OptionError

Original = TypeVar("Original")


def accelerate(original: Original, *, strict: bool = False) -> Original:
    """Returns something that stands wherever `original` stood, and gives the same results sooner.

    It takes an image processor of transformers, or a processor that holds one. What samepix cannot do runs in
    the original code, unless `strict` is set, which raises.
    """
    from samepix._processor import accelerate_processor, is_processor

    if not is_processor(original):
        raise OptionError(f"samepix cannot stand in for a {type(original).__name__}")
    faster: Any = accelerate_processor(original, strict)
    return faster  # type: ignore[no-any-return]
