# The image of a Dataflow, Flink or Spark worker: vlfoil, FAISS and the two encoders.
# The launcher's Python and Beam releases must be these too. See docs/clusters.md.
ARG PYTHON=3.11
ARG BEAM=2.79.0
FROM apache/beam_python${PYTHON}_sdk:${BEAM} AS beam
FROM python:${PYTHON}-slim

# cpu or gpu
ARG EXTRA=cpu
ARG EMBEDDER=sentence-transformers/all-MiniLM-L6-v2
ARG PICTURE_ENCODER=facebook/dinov2-small
# Dataflow mounts NVIDIA's driver under /usr/local/nvidia; torch and FAISS bring the rest of CUDA.
ENV HF_HOME=/opt/models \
    PIP_NO_CACHE_DIR=1 \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64

COPY constraints.txt /opt/vlfoil/
WORKDIR /opt/vlfoil
RUN if [ "$EXTRA" = cpu ]; then \
        pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch==' constraints.txt)+cpu"; \
    fi
COPY . .
RUN pip install --constraint constraints.txt ".[$EXTRA,gcp,aws]" \
    && python -c "from vlfoil.models.word_encoder import load_embedder; load_embedder('$EMBEDDER')" \
    && python -c "from vlfoil.models.picture_encoder import PictureEncoder; PictureEncoder('$PICTURE_ENCODER', 'cpu')"

WORKDIR /
COPY --from=beam /opt/apache/beam /opt/apache/beam
ENTRYPOINT ["/opt/apache/beam/boot"]
