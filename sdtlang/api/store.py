"""Saved fits: NetCDF files of arrays and JSON, which run no code when they are opened."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import xarray as xr

from sdtlang.api.diagnosis import diagnose
from sdtlang.api.labelled import from_posterior, to_tree
from sdtlang.api.record import Fit
from sdtlang.api.sampling import Request, Sampling
from sdtlang.columns import Coding
from sdtlang.design import build
from sdtlang.errors import Error, Note, Source, Span
from sdtlang.families.priors import Prior
from sdtlang.files import replacing
from sdtlang.ir import IR, Unknown
from sdtlang.model import parse
from sdtlang.model.spec import Sampler
from sdtlang.optimize import Passes
from sdtlang.runtime import Settings

FORMAT = 1
_MARK = "sdtlang_format"


def check_destination(path: Path) -> None:
    """Raises unless a fit may be written here. A fit calls this before it samples."""
    if path.is_file() and path.stat().st_size:
        try:
            _check_format(path)
        except Error as error:
            hint = "it is left as it is: choose another name, or delete it yourself"
            raise Error(error.message, hint=hint) from None


def save(fit: Fit, path: Path) -> None:
    path = path.expanduser()
    check_destination(path)
    tree, design, sampling = to_tree(fit), fit.design, fit.sampling
    tree["constant_data"], columns = _store_data(design.data)
    manifest = {
        "model": asdict(design.model.source),
        "coding": json.loads(design.coding.to_json()),
        "columns": columns,
        "contrasts": design.data.attrs.get("contrasts", {}),
        "unknowns": [asdict(unknown) for unknown in fit.ir.unknowns],
        "lkj": [[c.eta for c in block.correlations] for block in fit.ir.blocks],
        "notes": [
            [n.message, n.span and [n.span.start, n.span.end], n.hint, n.warning] for n in fit.notes
        ],
        "request": sampling.request and asdict(sampling.request),
        "settings": sampling.settings and asdict(sampling.settings),
        "cpu_seconds": sampling.cpu_seconds,
        "repeated": sampling.repeated,
        "versions": sampling.versions,
    }
    tree.attrs = {
        _MARK: FORMAT,
        "sdtlang": json.dumps(manifest, default=lambda number: number.item()),
    }
    # Checksums make a damaged number an error rather than a result.
    checked = {
        node.path: {name: {"fletcher32": True} for name in node.data_vars}
        for node in tree.children.values()
    }
    # HDF5 can crash the process when the disk fills under it, so it writes to memory.
    content = tree.to_netcdf(engine="h5netcdf", encoding=checked)
    with replacing(path) as draft:
        draft.write_bytes(content)


def load(path: Path) -> Fit:
    _check_format(path)
    try:
        with xr.open_datatree(path, engine="h5netcdf", decode_times=False) as tree:
            return _restore(tree.load())
    except (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise Error(f"`{path}` is damaged: {error}", hint="fit the model again") from error


def _check_format(path: Path) -> None:
    if not path.is_file():
        raise Error(f"there is no file `{path}`", hint="save a fit with `sdtlang fit ... -o FIT`")
    try:
        with h5py.File(path, "r") as file:
            found = int(np.squeeze(file.attrs[_MARK]))
    except (OSError, LookupError, ValueError, TypeError, RuntimeError):
        message = f"`{path}` is not a saved fit, or is damaged"
        raise Error(message, hint="save a fit with `sdtlang fit ... -o FIT`") from None
    if found > FORMAT:
        raise Error(f"`{path}` was saved by a later sdtlang", hint="upgrade sdtlang to open it")


def _restore(tree: xr.DataTree) -> Fit:
    manifest = json.loads(tree.attrs["sdtlang"])
    source = Source(**manifest["model"])
    data = _restore_data(tree["constant_data"].to_dataset(), manifest["columns"])
    data.attrs["contrasts"] = manifest["contrasts"]
    coding = Coding.from_json(json.dumps(manifest["coding"]))
    design = build(parse(source.text, source.name), data, coding)
    design = replace(design, ir=_with_saved_priors(design.ir, manifest))

    posterior = tree["posterior"].to_dataset()
    parameters, chains = from_posterior(design.ir, posterior), posterior.sizes["chain"]
    saved_stats = tree["sample_stats"].data_vars if "sample_stats" in tree else {}
    stats = {str(name): values.to_numpy() for name, values in saved_stats.items()}
    request, settings = manifest["request"], manifest["settings"]
    sampling = Sampling(
        request
        and Request(
            Sampler(**request["sampler"]), Passes(**request["passes"]), request["approximate"]
        ),
        settings and Settings(**{field.name: settings[field.name] for field in fields(Settings)}),
        stats,
        diagnose(design.ir, parameters, chains, int(np.sum(stats.get("diverging", 0)))),
        manifest["cpu_seconds"],
        repeated=manifest["repeated"],
        versions=manifest["versions"],
    )
    notes = tuple(
        Note(message, span and Span(source, *span), hint, warning)
        for message, span, hint, warning in manifest["notes"]
    )
    return Fit.of(design, notes, parameters, chains, sampling)


def _with_saved_priors(ir: IR, manifest: dict[str, Any]) -> IR:
    """The defaults of the release that opens a fit may not be those that it was sampled under."""

    def unknown(saved: dict[str, Any]) -> Unknown:
        prior = saved["prior"] and Prior(
            saved["prior"]["distribution"], tuple(saved["prior"]["arguments"])
        )
        centring = tuple((other, weight) for other, weight in saved["centring"])
        return replace(Unknown(**saved), prior=prior, centring=centring)

    unknowns = tuple(map(unknown, manifest["unknowns"]))
    if [u.name for u in unknowns] != [u.name for u in ir.unknowns]:
        raise ValueError("its parameters are not those of its model")
    blocks = tuple(
        replace(
            b,
            correlations=tuple(
                replace(c, eta=e) for c, e in zip(b.correlations, etas, strict=True)
            ),
        )
        for b, etas in zip(ir.blocks, manifest["lkj"], strict=True)
    )
    return replace(ir, unknowns=unknowns, blocks=blocks)


def _store_data(data: pd.DataFrame) -> tuple[xr.Dataset, list[dict[str, Any]]]:
    """Columns go by number, with their names and levels in JSON, where any text is safe."""
    arrays, columns = {}, []
    for at, (name, column) in enumerate(data.items()):
        described: dict[str, Any] = {"name": name}
        if not pd.api.types.is_numeric_dtype(column):
            factor = column.astype("category").cat
            is_factor = isinstance(column.dtype, pd.CategoricalDtype)
            described |= {"levels": factor.categories.tolist(), "ordered": bool(factor.ordered)}
            described["factor"], column = is_factor, factor.codes
        arrays[f"column{at}"] = ("row", column.to_numpy())
        columns.append(described)
    numbered = pd.api.types.is_integer_dtype(data.index)
    index = data.index.to_numpy() if numbered else np.arange(len(data))
    return xr.Dataset({"index": ("row", index), **arrays}), columns


def _restore_data(arrays: xr.Dataset, columns: list[dict[str, Any]]) -> pd.DataFrame:
    restored = {}
    for at, column in enumerate(columns):
        values: Any = arrays[f"column{at}"].to_numpy()
        if "levels" in column:
            values = pd.Categorical.from_codes(values, column["levels"], column["ordered"])
            values = values if column["factor"] else pd.array(values, dtype="str")
        restored[column["name"]] = values
    return pd.DataFrame(restored, index=arrays["index"].to_numpy())
