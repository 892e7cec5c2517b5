# Any base with Node 20.19 or later, npm and glibc will do.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS build
RUN ldconfig -p | grep -q libatomic.so.1 || (apt-get update && apt-get install -y --no-install-recommends libatomic1)
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build:binary && node scripts/lay-out-image.mjs /image

FROM scratch
COPY --from=build /image/root /
COPY --from=build --chown=65532:65532 /image/state /state
USER 65532:65532
WORKDIR /app
ENV HOME=/state XDG_STATE_HOME=/state
# Otherwise the C library keeps the freed copies of a line of megabytes.
ENV MALLOC_MMAP_THRESHOLD_=1048576
ENTRYPOINT ["/app/remit"]
