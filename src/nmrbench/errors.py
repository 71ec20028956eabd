"""The errors that a user can cause and mend. Commands print them without a traceback."""


class NmrbenchError(Exception):
    """A failure whose message tells the user what to do."""


class InputError(NmrbenchError, ValueError):
    """A value or file that cannot be used as given."""


class DataUnavailableError(NmrbenchError):
    """A published file that is in neither the mirror nor the cache and cannot be downloaded."""
