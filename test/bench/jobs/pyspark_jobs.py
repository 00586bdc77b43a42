"""The first eight jobs of tsshell.ts, for spark-submit."""
import os
import time
from itertools import groupby
from operator import add

from pyspark import SparkContext

sc = SparkContext()
data = os.environ["DATA"]
events = sc.textFile(f"{data}/events.csv")
rows = events.map(lambda line: line.split(","))
sizes = rows.map(lambda f: (f[1], int(f[6])))
plans = sc.textFile(f"{data}/users.csv").map(lambda line: tuple(line.split(",")))


def digest(totals):
    return totals.map(lambda pair: pair[1] % 997).sum()


def word_count(file):
    words = sc.textFile(f"{data}/{file}").flatMap(lambda line: line.split(" "))
    return digest(words.map(lambda word: (word, 1)).reduceByKey(add))


def count_users(pairs):
    yield sum(1 for _ in groupby(pairs, key=lambda pair: pair[0]))


jobs = {
    "count": events.count,
    "grep": lambda: events.filter(lambda line: "Firefox" in line).count(),
    "split": lambda: rows.map(len).sum(),
    "wordcount": lambda: word_count("words.txt"),
    "wordcount-zh": lambda: word_count("words-zh.txt"),
    "sum-by-user": lambda: digest(sizes.reduceByKey(add)),
    "sort": lambda: rows.map(lambda f: (f[1], (f[0], f[4], int(f[6])))).sortByKey().mapPartitions(count_users).sum(),
    "join": lambda: sizes.join(plans).values().map(lambda v: v[0] % 997 + len(v[1])).sum(),
}

events.count()  # Starts the Python workers and warms the JVM's reader.
for name in filter(jobs.__contains__, os.environ["JOBS"].split(",")):
    for _ in range(int(os.environ["RUNS"])):
        start = time.perf_counter()
        answer = jobs[name]()
        print("RESULT", name, answer, time.perf_counter() - start, flush=True)
