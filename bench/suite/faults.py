"""Words what the system refused for the person who ran a script."""


def explain(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"Python's {error.name} is not installed. Get it with: deploy/packages bench chaos"
    if isinstance(error, OSError) and error.filename:
        return f"cannot use {error.filename}: {error.strerror}"
    return str(error)
