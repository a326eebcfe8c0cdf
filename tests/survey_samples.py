#!/usr/bin/env python3
"""Runs NVIDIA's CUDA samples unchanged, and prints how each ended.

Usage: survey_samples.py GRIDSCOPE CUDA_SAMPLES REPORTS [NAME]...
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

SECONDS = 60
WAIVED = 2  # A sample's status where it wants other hardware, such as two GPUs.
# Samples that need a display, another process or a library that gridscope does not stand in for.
OUT_OF_SCOPE = re.compile(
    r"find(gl|egl|gles|vulkan|nvsci)|MPICXX|multiprocess|dynlink|D3D"
    r"|-l(cuda\b|nvrtc|npp|nvjpeg|cusolver|cudla|cusparse|cufft)"
)


def build_words(makefile):
    words = re.findall(r"^[\w+.]+\.o: *(\S+)", makefile, re.MULTILINE)
    words += ["-I../../../Common", "-I.", "-Iinc", "-O3"]
    words += ["-rdc=true"] if " -dc " in makefile else []
    words += ["-Xcompiler", "-fopenmp"] if "-fopenmp" in makefile else []
    return words + sorted(set(re.findall(r"-maxrregcount=\d+", makefile)))


def survey(gridscope, folder, report_file):
    command = [gridscope, "capture", *build_words((folder / "Makefile").read_text())]
    command += ["--device", "h100", "--json", "--timeout", str(SECONDS)]
    start = time.monotonic()
    with report_file.open("w") as out, report_file.with_suffix(".log").open("w") as log:
        run = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=log
        )
        peak = os.wait4(run.pid, 0)[2].ru_maxrss // 1024
    seconds = time.monotonic() - start
    report = json.loads(report_file.read_text() or "{}")
    ending = report.get("ending", "not built")
    if ending == "exited":
        ending = {0: "passed", WAIVED: "waived"}.get(report["exit_status"], "failed")
    kinds = {found["kind"] for found in report.get("findings", []) if found["severity"] != "note"}
    print(f"{folder.name:32} {ending:10} {seconds:4.0f} s {peak:5} MiB", *sorted(kinds), flush=True)


def main(gridscope, samples, reports, *names):
    Path(reports).mkdir(parents=True, exist_ok=True)
    for makefile in sorted(Path(samples).glob("Samples/*/*/Makefile")):
        name = makefile.parent.name
        if name in names if names else not OUT_OF_SCOPE.search(name + makefile.read_text()):
            survey(Path(gridscope).resolve(), makefile.parent, Path(reports) / f"{name}.json")


if __name__ == "__main__":
    main(*sys.argv[1:])
