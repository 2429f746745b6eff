export interface Parts {
  hours: number;
  minutes: number;
  seconds: number;
}

export function split(seconds: number): Parts {
  const hours = Math.floor(seconds / 3600);
  const minutes = Math.floor(seconds / 60);
  return { hours, minutes, seconds: seconds % 60 };
}

export function format(total: number): string {
  const { hours, minutes, seconds } = split(total);
  return `${hours}h ${minutes}m ${seconds}s`;
}
