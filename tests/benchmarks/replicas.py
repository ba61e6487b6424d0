"""One extractor replica against two, a thread each, on Kafka: `python -m tests.benchmarks.replicas`.

The other stages are stopped, since on a small machine they would take the second replica's core.
"""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from aiokafka import AIOKafkaProducer

from notewell.shared.events.inbound import Turn
from notewell.shared.events.topics import TURNS
from tests.benchmarks.timing import Wire
from tests.benchmarks.workload import turns, workload
from tests.support import servers
from tests.support.deployments import NOTEWELL, Process
from tests.support.machine import free_ports, wait_until
from tests.support.platform import run_alone

TURNS_SENT, PARTITIONS = 3000, 12


async def produce(bootstrap, topic, messages):
    async with AIOKafkaProducer(bootstrap_servers=bootstrap) as producer:
        for number, turn in enumerate(turns("bench", messages, PARTITIONS)):
            await producer.send(topic, Turn(**turn).model_dump_json().encode(), partition=number % PARTITIONS)


def handled(replica):
    lines = Wire(replica.url)("GET", "/metrics").decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("notewell_records_total"))


def rate(count, folder, database_url, bootstrap):
    settings = {"DATABASE_URL": database_url, "KAFKA_BROKERS": bootstrap, "TOPIC_PREFIX": f"{count}."}
    environment = {f"NOTEWELL_{name}": value for name, value in (settings | {"INFERENCE_THREADS": "1"}).items()}
    subprocess.run([*NOTEWELL, "migrate"], env=os.environ | environment, check=True, capture_output=True)
    messages, topic = workload(messages=TURNS_SENT).messages, f"{count}.{TURNS.name}"
    with ExitStack() as running:
        replicas = []
        for port in free_ports(count):
            command = [*NOTEWELL, "run", "extractor", "--port", str(port)]
            replicas.append(Process(command, port, environment, folder / f"{port}.log"))
            running.callback(replicas[-1].stop)
            replicas[-1].wait_until_ready()
        run_alone(produce(bootstrap, topic, messages))
        before, started = sum(map(handled, replicas)), time.perf_counter()
        wait_until(lambda: time.sleep(0.1) or sum(map(handled, replicas)) >= TURNS_SENT, "the turns")
        return (TURNS_SENT - before) / (time.perf_counter() - started)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with servers.postgres_server(folder) as postgres, servers.kafka_broker(folder) as kafka:
            one, two = (rate(count, folder, postgres.new_database(), kafka.bootstrap) for count in (1, 2))
    print(f"one replica {one:.0f} turns a second, two {two:.0f}: {two / one:.2f}x")


if __name__ == "__main__":
    main()
