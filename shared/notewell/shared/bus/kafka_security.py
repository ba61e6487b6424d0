"""TLS and SASL for Kafka."""

import ssl
from pathlib import Path
from typing import Any, Literal

from faststream.kafka.security import parse_security
from faststream.security import BaseSecurity, SASLPlaintext, SASLScram256, SASLScram512
from pydantic import SecretStr

from notewell.shared.config import FromEnvironment
from notewell.shared.errors import SetupError

_MECHANISMS = {"PLAIN": SASLPlaintext, "SCRAM-SHA-256": SASLScram256, "SCRAM-SHA-512": SASLScram512}


class KafkaSecurity(FromEnvironment):
    kafka_tls: bool = False
    # Naming a file turns TLS on.
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None

    def for_faststream(self) -> BaseSecurity:
        tls = self._tls() if self.kafka_tls or self.kafka_ca_file or self.kafka_cert_file else None
        if self.kafka_username is None and self.kafka_password is None:
            return BaseSecurity(tls, use_ssl=tls is not None)
        if self.kafka_username is None or self.kafka_password is None:
            raise SetupError("SASL needs both NOTEWELL_KAFKA_USERNAME and NOTEWELL_KAFKA_PASSWORD.")
        mechanism = _MECHANISMS[self.kafka_sasl_mechanism]
        security: BaseSecurity = mechanism(
            self.kafka_username, self.kafka_password.get_secret_value(), tls, use_ssl=tls is not None
        )
        return security

    def for_aiokafka(self) -> dict[str, Any]:
        return parse_security(self.for_faststream())

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.kafka_ca_file)
            if self.kafka_cert_file:
                context.load_cert_chain(self.kafka_cert_file, self.kafka_key_file)
        except OSError as error:
            raise SetupError(f"Cannot read Kafka's TLS files: {error}") from None
        return context
