"""Runs moondog's Lua recipes on NumPy arrays, PIL images and torch tensors, and loads batches on C threads."""

from moondog._audit import Audit, AuditFinding, audit
from moondog._batch import Batch, Geometry
from moondog._convert import convert
from moondog._dataset import Dataset
from moondog._file import File
from moondog._library import Error, version
from moondog._loader import Loader
from moondog._recipe import Recipe
from moondog._show import Picture, show
from moondog._trace import Finding, Step, Trace, trace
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
    "Audit",
    "AuditFinding",
    "Batch",
    "BoundingBoxes",
    "Dataset",
    "DenseMap",
    "Error",
    "File",
    "Finding",
    "Geometry",
    "Image",
    "KeyPoints",
    "Loader",
    "Mask",
    "OpticalFlow",
    "PerImage",
    "PerInstance",
    "Picture",
    "Polygons",
    "Recipe",
    "Step",
    "Trace",
    "Video",
    "__version__",
    "audit",
    "convert",
    "show",
    "trace",
]
