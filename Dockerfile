FROM node:26-bookworm-slim AS build
WORKDIR /build
COPY . .
RUN npm ci --include=dev --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM node:26-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client python3 python3-pip tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/patchwarden
COPY --from=build /build/package.json ./
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
COPY --from=build /build/examples examples
USER node
WORKDIR /home/node
RUN mkdir -p .local/state/patchwarden/keys
EXPOSE 8080
ENTRYPOINT ["tini", "--", "node", "/opt/patchwarden/dist/cli/main.js"]
CMD ["serve", "--host", "0.0.0.0"]
