from linmed.core.settings import READING
from linmed.pipeline.checksums import versions
from linmed.pipeline.cluster import MOST_THREADS, batch_count, request
from linmed.pipeline.inputs import chain_files, missing_annotation
from linmed.pipeline.workspace import Workspace
from linmed.steps.runner import run_step

workspace = Workspace(config, workflow.is_main_process)
config = workspace.config  # checked, and with every default

# result("calls.tsv") is published once every result is ready, and is table("calls") until then.
result, table = workspace.result, workspace.table
# settings("call", "fdr") makes a rule run linmed.steps.call, with that setting and no other.
settings = workspace.settings

DOWNLOADS = [workspace.path("downloads")] if workspace.remote or missing_annotation(config) else []
REQUEST = request(workspace.files, DOWNLOADS)
