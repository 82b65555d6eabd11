"""Reads the limits of the Dask worker that this code runs on. Dask has no public way to do so from inside a task."""

from dataclasses import replace

import distributed

from nearkin.tasks.common.options import Options


def with_own_limits(options: Options) -> Options:
    worker = distributed.get_worker()
    memory = int(worker.memory_manager.memory_limit or Options().memory)
    return replace(options, threads=worker.state.nthreads, memory=memory)
