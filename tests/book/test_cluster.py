import pandas as pd
from book.small_studies import run
from distributed import Client

from nextplace.simulation.generators import generate


def test_a_run_trains_on_the_cluster_and_gives_the_local_table(tmp_path, cluster):
    generate("sticky", 6).sequences.to_csv(tmp_path / "symbols.csv", index=False)
    chapters = ["--traces", "symbols.csv", "--only", "01", "03", "04", "05"]
    run(tmp_path, *chapters, "--out", "local")
    with Client(cluster, set_as_default=False) as client:
        run(tmp_path, *chapters, "--out", "remote", "--scheduler", cluster.scheduler_address)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    local, remote = (pd.read_parquet(tmp_path / name / "results/accuracy.parquet") for name in ("local", "remote"))
    pd.testing.assert_frame_equal(local, remote)
