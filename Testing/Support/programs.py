"""Starts ParaView's programs as a user would, and moves files to and from them."""

import contextlib
import os
import signal
import socket
import subprocess
from pathlib import Path

from vtkmodules import vtkIOXML

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "Data" / "rings.vti"
# By default, Xvfb resets whenever its last client leaves, and drops those that are just connecting.
XVFB = ("xvfb-run", "-a", "-s", "-screen 0 1400x1100x24 -noreset")


def environment(**more):
    """Open MPI's variables for this process would make mpiexec think it is inside a job."""
    inherited = ("OMPI_MCA_ess", "OMPI_MCA_orte", "OMPI_MCA_pmix", "ORTE_", "PMIX_")
    return {key: value for key, value in os.environ.items() if not key.startswith(inherited)} | more


def start(*command, **variables):
    limited = ["timeout", "--signal=KILL", "100", *command]  # This ends its children too.
    done = subprocess.run(limited, capture_output=True, text=True, env=environment(**variables))
    assert done.returncode != -signal.SIGKILL, f"It did not end: {done.stdout}{done.stderr}"
    return done


def output_of(*command, **variables):
    done = start(*command, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def piv_vortex(table, cleaned):
    """The numbers on each line that this example prints."""
    said = output_of("pvpython", ROOT / "Examples" / "Scripts" / "piv_vortex.py", table, cleaned)
    lines = (line.replace(" of ", " ").split(": ") for line in said.splitlines())
    return {name: [float(word) for word in words.split()] for name, words in lines}


@contextlib.contextmanager
def server(*launcher):
    """A pvserver of two ranks on this machine. Gives its port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*launcher, "mpiexec", "-n", "2", "pvserver", f"--server-port={port}"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment(), start_new_session=True
    ) as process:
        try:
            assert any("Accepting connection" in line for line in process.stdout)
            yield port
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def read(path, reader=None):
    kinds = {".vti": "ImageData", ".pvti": "PImageData", ".vtp": "PolyData", ".pvtp": "PPolyData"}
    reader = reader or getattr(vtkIOXML, f"vtkXML{kinds[path.suffix]}Reader")()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def save(dataset, path, mode="Binary"):
    kinds = {"vtkRectilinearGrid": "RectilinearGrid", "vtkMultiBlockDataSet": "MultiBlockData"}
    kind = kinds.get(dataset.GetClassName(), "ImageData")
    writer = getattr(vtkIOXML, f"vtkXML{kind}Writer")()
    writer.SetInputData(dataset)
    writer.SetFileName(str(path))
    getattr(writer, f"SetDataModeTo{mode}")()
    writer.Write()
    return path


def save_series(datasets, path):
    entries = ""
    for time, dataset in enumerate(datasets):
        file = save(dataset, path.with_name(f"Schritt ü {time}.vti"))
        entries += f'<DataSet timestep="{time}" file="{file.name}"/>'
    path.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')
    return path
