"""A client without data, and a pvserver of two ranks on this machine."""

import os
import socket
import subprocess

import pytest
from paraview import simple
from Support.proxies import report_of


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["mpiexec", "-n", "2", "pvserver", f"--server-port={port}"]
    # Open MPI's variables for this process would make mpiexec think it is inside a job.
    inherited = ("OMPI_MCA_ess", "OMPI_MCA_orte", "OMPI_MCA_pmix", "ORTE_", "PMIX_")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(inherited)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert any("Accepting connection" in line for line in process.stdout)
            yield simple.Connect("127.0.0.1", port)
            simple.Disconnect()
        finally:
            process.terminate()


def test_pieces_on_a_server_have_no_seam(server):
    field = simple.Calculator(Input=simple.Wavelet(), Function="coordsX^2 + coordsY^2 + coordsZ^2")
    gradient = simple.EddylineGradient(
        Input=field, ScalarArray=["POINTS", "Result"], Order=4, EdgeOrder=1
    )
    assert report_of(gradient)["valid_samples"] == 21**3
    assert report_of(gradient)["halo_bytes"] > 0
    inside = simple.ExtractSubset(Input=gradient, VOI=[-9, 9] * 3)
    error = simple.Calculator(Input=inside, Function="mag(Gradient - 2 * coords)")
    error.UpdatePipeline()
    assert error.GetDataInformation().GetNumberOfPoints() >= 19**3
    assert error.PointData["Result"].GetRange()[1] < 1e-12
