"""Running a graph in ONNX Runtime."""

from pathlib import Path

import onnxruntime

# The package turns telemetry off before this import. This is for a program that imported it first.
onnxruntime.disable_telemetry_events()


def single_threaded(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
