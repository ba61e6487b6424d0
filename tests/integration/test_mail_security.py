"""By default, a reminder and the login go only over TLS, to a server whose certificate is trusted."""

import ssl
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from ipaddress import ip_address

import aiosmtplib
import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from notewell.reminder.config import DeliveryConfig
from notewell.reminder.mail import mailbox, submit
from tests.support.receivers import smtp_server


@pytest.fixture
def certificate(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=mail")
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (path := tmp_path / "mail.pem").write_bytes(signed.public_bytes(Encoding.PEM) + private)
    return path


def secured(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    return smtp_server(
        tls_context=context,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1] == (b"notewell", b"made-up")),
    )


async def send(mail):
    config = DeliveryConfig(
        smtp_host="127.0.0.1", smtp_port=mail.port, smtp_username="notewell", smtp_password="made-up"
    )
    message = EmailMessage()
    message["From"] = "notewell@example.com"
    await submit(config, message, mailbox("sam@example.com"))


async def test_mail_is_sent_after_starttls_and_a_login(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with secured(certificate) as mail:
        await send(mail)
    assert len(mail.to("sam@example.com")) == 1


async def test_an_untrusted_certificate_is_refused(certificate):
    with secured(certificate) as mail, pytest.raises(aiosmtplib.SMTPException, match="CERTIFICATE_VERIFY_FAILED"):
        await send(mail)
    assert mail.tried == []


async def test_a_server_without_starttls_gets_nothing():
    with smtp_server() as mail, pytest.raises(aiosmtplib.SMTPException, match="STARTTLS"):
        await send(mail)
    assert mail.tried == []
