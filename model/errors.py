"""The one error that is shown to users without a traceback."""


class InputError(ValueError):
    """Something that the user can put right. The message gives the value, the rule and the fix."""
