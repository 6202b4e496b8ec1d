"""What the options that may stand before or after any command have chosen."""


class Shared:
    json = False
    view: str | None = None
    color = "auto"


shared = Shared()
