# From the root of the repository: docker build -f deploy/Dockerfile -t smsift .

FROM python:3.13-bookworm AS build
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/smsift \
    && python -m pip --python /opt/smsift install --no-cache-dir .

FROM python:3.13-slim-bookworm
COPY --from=build /opt/smsift /opt/smsift
# Probes and scrapes come from outside the container.
ENV PATH=/opt/smsift/bin:$PATH \
    SMSIFT_METRICS_HOST=0.0.0.0 \
    SMSIFT_METRICS_PORT=9464
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 9464
ENTRYPOINT ["smsift"]
CMD ["worker"]
