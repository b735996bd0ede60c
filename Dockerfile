FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/opsagent \
    && /opt/opsagent/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
# Charts need a font that has Chinese.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 opsagent \
    && install --directory --owner opsagent --group opsagent --mode 700 /data
COPY --from=build /opt/opsagent /opt/opsagent
ENV PATH=/opt/opsagent/bin:$PATH OPSAGENT_HOME=/data PYTHONUNBUFFERED=1
USER opsagent
WORKDIR /home/opsagent
VOLUME /data
EXPOSE 8000
CMD ["opsagent", "serve", "--host", "0.0.0.0"]
