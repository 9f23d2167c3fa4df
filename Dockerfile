FROM python:3.11-slim-bookworm AS build
# Empty leaves out torch, and with it training.
ARG EXTRAS=[train]
RUN python -m venv /opt/emberwatch
ENV PATH=/opt/emberwatch/bin:$PATH
WORKDIR /source
COPY . .
# NNCF depends on the build tool ninja, whose package has the same name as django-ninja's and can overwrite it.
RUN --mount=type=cache,target=/root/.cache/pip \
    pip install --constraint constraints.txt ".${EXTRAS}" \
    && pip install --constraint constraints.txt --force-reinstall --no-deps django-ninja

FROM python:3.11-slim-bookworm
# rasterio's wheel expects the system to have it.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home emberwatch \
    && install -d -o emberwatch -m 0700 /data
COPY --from=build /opt/emberwatch /opt/emberwatch
ENV PATH=/opt/emberwatch/bin:$PATH EMBERWATCH_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/emberwatch
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["emberwatch"]
CMD ["up", "--host", "0.0.0.0"]
