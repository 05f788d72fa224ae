"""Failures that a user can act on. Each message is one line: the cause, then the fix."""


class OmniGAError(Exception):
    """Base of every error that the command line prints without a trace."""


class InputError(OmniGAError, ValueError):
    """The data, a file or a setting is at fault."""


class WekaError(OmniGAError, ValueError):
    """Weka refused a class, an option, a file or the rows that it was given."""


class ResourceError(OmniGAError, RuntimeError):
    """The machine is at fault: no Java, too little memory, a full disk or a dying worker."""


class HeapError(ResourceError):
    """A JVM ran out of heap."""


class NotTrainingData(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"this is not the model's training data: {reason}. Give the same rows in the same "
            "order, with the same labels, weights and groups"
        )
