FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /tp ./cmd/tp

# Python and uv are for the judges of tasks that are graded on site.
FROM python:3.13-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates git postgresql-client \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir uv \
 && useradd --create-home tp \
 && install -d -o tp /data
COPY --from=build /tp /usr/local/bin/tp
USER tp
ENV TRAPSTREET_DATA=/data TRAPSTREET_ADDR=:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tp"]
CMD ["serve"]
