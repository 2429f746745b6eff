function split(seconds) {
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60);
  return { hours, minutes, seconds: seconds % 60 };
}

function format(total) {
  const { hours, minutes, seconds } = split(total);
  return `${hours}h ${minutes}m ${seconds}s`;
}

module.exports = { split, format };
