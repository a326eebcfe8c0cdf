import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import gridscope
import numpy as np
import pytest

TWICE = """
#include <cuda_fp16.h>
__global__ void twice(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}"""


def twice(data, **options):
    buffers = {"in": data, "out": np.zeros_like(data)}
    return gridscope.run(TWICE, args={"n": data.size}, buffers=buffers, device="h100", **options)


def test_the_compiler_is_the_wheels_own():
    assert "site-packages" in gridscope.__file__
    told = subprocess.run(["gridscope", "doctor"], capture_output=True, text=True, check=False)
    assert "NVRTC 13.0" in told.stdout


def test_arrays_go_in_and_come_out_with_a_report_a_speed_and_figures():
    data = np.arange(24, dtype=np.float32).reshape(6, 4).T
    result = twice(data, grid=2, block=16)
    np.testing.assert_array_equal(result.buffers["out"], 2 * data)
    assert not result.has_errors
    assert result.report["launches"][0]["grid"] == [2, 1, 1]
    assert result.speed.microseconds > 0 and "predicted" in str(result.speed)
    assert "<svg" in result.figure("memory").svg
    assert result.figure(size=(640, 360)).png.startswith(b"\x89PNG")
    result.figure("speed").save("speed.pdf")
    assert Path("speed.pdf").read_bytes().startswith(b"%PDF")


def test_an_array_among_the_args_is_a_buffer():
    args = {"in": np.ones(2, "f"), "out": np.zeros(2, "f"), "n": 2}
    assert gridscope.run(TWICE, args=args).buffers["out"].tolist() == [2, 2]


def test_a_file_runs_and_its_mistake_is_a_finding():
    Path("put.cu").write_text("__global__ void put(long long* p) {\n p[threadIdx.x] += 1; }")
    start = np.full(3, 2**53, dtype=np.int64)
    result = gridscope.run("put.cu", grid=1, block=4, buffers={"p": start}, device="classroom")
    assert (result.findings[0].kind, result.findings[0].line) == ("out-of-bounds", 2)
    assert result.buffers["p"].tolist() == [2**53 + 1] * 3
    assert start.tolist() == [2**53] * 3


def test_expected_results_and_conversions_are_reported():
    data = np.arange(8, dtype=np.float32)
    wrong = twice(data, grid=1, block=8, expect={"out": 3 * data})
    assert "wrong-output" in [found.kind for found in wrong.findings]
    with pytest.warns(UserWarning, match="in.npy"):
        twice(np.full(8, 0.1), grid=1, block=8)


def test_what_cannot_run_is_an_exception():
    with pytest.raises(gridscope.CompileError, match='identifier "j" is undefined'):
        gridscope.run("__global__ void k(int* p) { p[j] = 1; }")
    with pytest.raises(gridscope.Error, match=r"missing\.cu"):
        gridscope.run("missing.cu")
    with pytest.raises(gridscope.Error, match="maping"):
        gridscope.run("vector-add").figure("maping")


def test_a_whole_program_runs():
    program = gridscope.capture(
        r"""
#include <cstdio>
__global__ void fill(int* p) { p[threadIdx.x] = threadIdx.x; }
int main(int, char** words) {
    int *p, host[4];
    cudaMalloc(&p, sizeof host);
    fill<<<1, 4>>>(p);
    cudaMemcpy(host, p, sizeof host, cudaMemcpyDeviceToHost);
    printf("%s %d\n", words[1], host[3]);
    return cudaFree(p);
}""",
        arguments=["$HOME; x"],
        device="classroom",
    )
    assert (program.output, program.exit_status) == ("$HOME; x 3\n", 0)


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def test_ctrl_c_stops_a_run_and_leaves_nothing(tmp_path):
    code = """import gridscope, signal
signal.signal(signal.SIGHUP, signal.SIG_IGN)  # As under nohup.
gridscope.run("matmul-naive", args={"n": 1024}, budget=1000, device="classroom")"""
    with subprocess.Popen(
        [sys.executable, "-c", code],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as python:
        while not (children := children_of(python.pid)):
            assert python.poll() is None
            time.sleep(0.05)
        time.sleep(0.5)
        python.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in python.communicate()[1]
    assert not Path(f"/proc/{children[0]}/exe").exists()
    assert list(tmp_path.iterdir()) == []
