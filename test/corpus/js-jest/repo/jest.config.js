module.exports = {
  transform: {},
  setupFilesAfterEnv: ["<rootDir>/tools/prepare.js"],
};
