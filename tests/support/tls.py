"""A self-signed certificate for servers on loopback."""

import subprocess


def certificate(folder):
    """The paths of a new certificate and its key."""
    paths = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True)
    return paths
