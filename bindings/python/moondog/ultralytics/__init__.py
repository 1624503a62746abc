"""Trains Ultralytics' models from moondog's loader: `YOLO("yolo11n.yaml").train(data=..., trainer=Trainer)`."""

try:
    import ultralytics  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: install it with `pip install moondog[ultralytics]`", name=error.name) from None

from moondog.ultralytics._settings import RECIPE
from moondog.ultralytics._trainer import Trainer

__all__ = ["RECIPE", "Trainer"]
