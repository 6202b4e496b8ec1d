"""The methods that export and import."""

from quire_protocol.errors import QuireError
from quire_protocol.methods.archives import (
    ArchiveExportParams,
    ArchiveImportParams,
    ArchiveVerified,
    ArchiveVerifyParams,
    ArchiveWritten,
    DetectParams,
    ForeignStores,
    ImportReport,
)
from quire_protocol.methods.records import Problem
from quired.core.documents import TooLarge, check_document
from quired.core.files import absolute_path, refuse_existing, write_atomically
from quired.features.transfer.exporting import Exporter
from quired.features.transfer.format import encode
from quired.features.transfer.importers import formats
from quired.features.transfer.importers.detection import find_stores
from quired.features.transfer.importers.zones import zone_named
from quired.features.transfer.importing import Intake
from quired.layers.records.catalog import Catalog, unrestricted_view
from quired.projects.registry import Projects
from quired.projects.views import View


def export(
    params: ArchiveExportParams, view: View, exporter: Exporter, catalog: Catalog
) -> ArchiveWritten:
    path = None if params.path is None else absolute_path(params.path)
    if path and not (params.force and path.is_file()):
        refuse_existing(path)
    view.store.require_reachable()
    bundle = exporter.gather(view.store)
    try:
        check_document(data := encode(bundle))
    except TooLarge:
        raise QuireError(
            "input_too_large",
            "The archive would be larger than `quire import` reads, so none was written."
            " `quire backup` copies a store of any size.",
        ) from None
    if path:
        write_atomically(path, data)
    problems = catalog.problems(unrestricted_view(view.store))
    cause = "it is not trusted, so it was left out; run `quire init` first"
    problems += [Problem(str(each.path), 1, cause) for each in view.stores if not each.trusted]
    return ArchiveWritten(params.path, None if path else data.decode(), bundle.contents(), problems)


def verify(params: ArchiveVerifyParams) -> ArchiveVerified:
    bundle = formats.read(absolute_path(params.path), "quire", zone_named("UTC"))
    if bundle.source_scope is None:
        raise QuireError("invalid_request", f"{params.path} is a store, not an archive.")
    return ArchiveVerified(bundle.format, bundle.source_scope, bundle.contents())


def import_(params: ArchiveImportParams, view: View, intake: Intake) -> ImportReport:
    bundle = formats.read(absolute_path(params.path), params.format, zone_named(params.timezone))
    view.store.require_reachable()
    return intake.take(view.store, bundle, params)


def detect(params: DetectParams, view: View, projects: Projects) -> ForeignStores:
    roots = [store.root for store in projects.stores() if store.root]
    return ForeignStores(find_stores(params.environment, view.cwd, roots))
