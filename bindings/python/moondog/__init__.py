"""Runs moondog's Lua recipes on NumPy arrays, PIL images and torch tensors, and loads batches on C threads."""

from moondog._batch import Batch, Geometry
from moondog._convert import convert
from moondog._dataset import Dataset
from moondog._file import File
from moondog._library import Error, version
from moondog._loader import Loader
from moondog._recipe import Recipe
from moondog._typed import (
    BoundingBoxes,
    DenseMap,
    Image,
    KeyPoints,
    Mask,
    OpticalFlow,
    PerImage,
    PerInstance,
    Polygons,
    Video,
)

__version__ = version()

__all__ = [
    "Batch",
    "BoundingBoxes",
    "Dataset",
    "DenseMap",
    "Error",
    "File",
    "Geometry",
    "Image",
    "KeyPoints",
    "Loader",
    "Mask",
    "OpticalFlow",
    "PerImage",
    "PerInstance",
    "Polygons",
    "Recipe",
    "Video",
    "__version__",
    "convert",
]
