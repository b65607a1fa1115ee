"""Runs the stages of a linemill job on Spark. It moves frames (see frames.ts) and never reads their payloads.

Usage: spark-submit [options] driver.py <task.mjs> <inputs> <least partitions> <manifest>
"""

import os
import struct
import subprocess
import sys
import tempfile
import threading

from pyspark import SparkContext

HEADER = ">III"
LAST_FRAME = struct.pack(HEADER, 0, 0, 0)


def write_frames(stream, frames):
    for (partition, key), payload in frames:
        stream.write(struct.pack(HEADER, partition, len(key), len(payload)) + key)
        stream.write(payload)
    stream.write(LAST_FRAME)


def read_frames(stream):
    """Yields each frame, and returns whether the last one came."""
    while True:
        header = stream.read(len(LAST_FRAME))
        if header == LAST_FRAME or len(header) < len(LAST_FRAME):
            return header == LAST_FRAME
        partition, key_length, length = struct.unpack(HEADER, header)
        yield (partition, stream.read(key_length)), stream.read(length)


def through_node(task, stage, partitions):
    """RDD.pipe would split a command string, and decode the records as lines of text."""

    def run(index, frames):
        failures = []

        def feed():
            try:
                with node.stdin:
                    write_frames(node.stdin, frames)
            except BrokenPipeError:
                pass  # Node has met a line that stops the run, or has died, which is noticed below.
            except BaseException as error:
                failures.append(error)

        read_end, write_end = os.pipe()
        arguments = [os.environ.get("LINEMILL_NODE", "node"), task, stage, str(index), str(partitions), str(write_end)]
        with open(read_end, "rb") as results, tempfile.TemporaryFile() as log:
            try:
                node = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=log, stderr=log, pass_fds=[write_end])
            except FileNotFoundError:
                raise RuntimeError("an executor has no Node: put it on PATH, or name it in LINEMILL_NODE") from None
            finally:
                os.close(write_end)
            feeder = threading.Thread(target=feed, daemon=True)
            feeder.start()
            try:
                finished = yield from read_frames(results)
                node.wait()
            finally:
                node.kill()
            feeder.join()
            if failures:
                raise failures[0]
            if not finished:
                log.seek(max(0, log.seek(0, os.SEEK_END) - 1000))
                said = " ".join(log.read().decode(errors="replace").split())
                raise RuntimeError(f"Node ended with status {node.returncode} in {stage} task {index}. {said}")

    return run


def main(task, inputs, least_partitions, manifest):
    with SparkContext() as spark:
        chosen = int(spark.getConf().get("spark.default.parallelism", "0"))
        partitions = chosen or max(spark.defaultParallelism, int(least_partitions))

        frames = spark.parallelize([], int(inputs)).mapPartitionsWithIndex(through_node(task, "scan", partitions))
        for stage in ("step", "merge"):
            frames = frames.repartitionAndSortWithinPartitions(partitions, partitionFunc=lambda key: key[0])
            frames = frames.mapPartitionsWithIndex(through_node(task, stage, partitions))

        # All that comes back is the names of the files that were written.
        written = frames.collect()
    with open(manifest, "wb") as stream:
        write_frames(stream, written)


if __name__ == "__main__":
    main(*sys.argv[1:])
