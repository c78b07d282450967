"""Maps folders to packages, so that nothing called `export` or `maps` lands in site-packages."""

from setuptools import find_packages, setup

PACKAGE_DIR = {
    "playsense": "playsense",
    "hearing_plugin": "hearing_plugin",
    "hearing_plugin.maps": "maps",
    "robocup_bridge": "robocup_bridge",
    "onnx_policy": "export/onnx_policy",
    "playsense_jit": "playsense_jit",
}

setup(
    package_dir=PACKAGE_DIR,
    packages=[
        *PACKAGE_DIR,
        *(f"{name}.{sub}" for name, folder in PACKAGE_DIR.items() for sub in find_packages(folder)),
    ],
    package_data={"": ["py.typed", "*.onnx", "*.jsonl.gz"], "hearing_plugin.maps": ["*.*"]},
)
