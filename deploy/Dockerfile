# Build from the repository's root: docker build -f deploy/Dockerfile -t notewell:0.1.0 .
FROM python:3.11.13-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/notewell \
 && /opt/notewell/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source
# The base model goes into the image, so that a container starts without reaching the hub.
RUN HF_HOME=/opt/models /opt/notewell/bin/python -c \
    "from pathlib import Path; from notewell.shared.models.embedder import LocalEmbedder; LocalEmbedder.load(Path('/tmp/graphs'))" \
 && chmod -R a+rX /opt/models

FROM python:3.11.13-slim-bookworm
RUN useradd --uid 10001 --create-home notewell
COPY --from=build /opt/notewell /opt/notewell
COPY --from=build /opt/models /opt/models
ENV PATH=/opt/notewell/bin:$PATH HF_HOME=/opt/models NOTEWELL_CACHE_DIR=/tmp/notewell NOTEWELL_HOST=0.0.0.0
USER 10001
WORKDIR /home/notewell
EXPOSE 8420
ENTRYPOINT ["notewell"]
