"""From a camera file to located sightings, and the training of the models that find them.

Importing this package switches off the analytics and self-installing of the libraries beneath it.
"""

import os
import sys

# OpenVINO and NNCF both fall back to a silent stub when this module cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
