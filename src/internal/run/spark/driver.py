"""Runs the stages of a linemill job on Spark. It moves frames (see frames.ts) and never reads their payloads.

Usage: spark-submit [options] driver.py <work folder> <first stage> <least partitions>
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
                with open(to_node, "wb") as stream:
                    write_frames(stream, frames)
            except BrokenPipeError:
                pass  # Node has met a line that stops the run, or has died, which is noticed below.
            except BaseException as error:
                failures.append(error)

        (node_in, to_node), (from_node, node_out) = os.pipe(), os.pipe()
        ends = [node_in, node_out]
        arguments = [os.environ.get("LINEMILL_NODE", "node"), task, stage, *map(str, [partitions, *ends])]
        with open(from_node, "rb") as results, tempfile.TemporaryFile() as log:
            try:
                node = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=ends)
            except FileNotFoundError:
                os.close(to_node)
                raise RuntimeError("an executor has no Node: put it on PATH, or name it in LINEMILL_NODE") from None
            finally:
                os.close(node_in)
                os.close(node_out)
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


def main(folder, first_stage, least_partitions):
    with open(os.path.join(folder, "tasks"), "rb") as stream:
        tasks = list(read_frames(stream))

    with SparkContext() as spark:
        chosen = int(spark.getConf().get("spark.default.parallelism", "0"))
        partitions = chosen or max(spark.defaultParallelism, int(least_partitions))

        def run(tasks, first, *later):
            task = os.path.join(folder, "task.mjs")
            frames = spark.parallelize(tasks, len(tasks)).mapPartitionsWithIndex(through_node(task, first, partitions))
            for stage in later:
                frames = frames.repartitionAndSortWithinPartitions(partitions, partitionFunc=lambda key: key[0])
                frames = frames.mapPartitionsWithIndex(through_node(task, stage, partitions))
            return frames.collect()

        # All that comes back is where the splits lie, and then the names of the files that were written.
        if first_stage == "survey":
            tasks = run(tasks, "survey", "split")
        written = run(tasks, "scan", "step", "merge")
    with open(os.path.join(folder, "manifest"), "wb") as stream:
        write_frames(stream, written)


if __name__ == "__main__":
    main(*sys.argv[1:])
