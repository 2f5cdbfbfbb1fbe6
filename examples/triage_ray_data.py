"""Groups many logs by cause on a running Ray cluster, with Ray Data.

pip install 'inferdiag[ray]' 'ray[data]'    # on every node
python triage_ray_data.py s3://logs/pods/   # or any folder that all nodes can read
"""

import sys
from typing import Any

import inferdiag
import ray


def triage_batch(batch: dict[str, Any]) -> dict[str, list[str]]:
    """Groups a batch of logs on the node that read them, so that only the groups cross the network."""
    triager = inferdiag.Triager()
    for path, log in zip(batch["path"], batch["bytes"]):
        triager.add_log(str(path), log)
    return {"triage": [triager.snapshot().to_json()]}


def main(archive: str) -> None:
    ray.init("auto")
    logs = ray.data.read_binary_files(archive, include_paths=True)
    triager = inferdiag.Triager()
    for row in logs.map_batches(triage_batch, batch_size=256).iter_rows():
        triager.merge(inferdiag.Triage.from_json(row["triage"]))
    print(triager.snapshot(), end="")


if __name__ == "__main__":
    main(sys.argv[1])
