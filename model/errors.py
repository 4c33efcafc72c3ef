"""The one error that is shown to users without a traceback."""

import errno
from importlib.util import find_spec


class InputError(ValueError):
    """Something that the user can put right. The message gives the value, the rule and the fix."""


def is_full_disk(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def require(package: str, feature: str) -> None:
    """For what only one feature needs, and so is not installed with seqcnn."""
    if not find_spec(package):
        raise InputError(f"{feature} needs one more package. Run: pip install {package}")
