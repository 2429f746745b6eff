require:
  - tools/prepare.js
timeout: 20000
