import { BlockList, isIP } from "node:net";

/** From IANA's registries of special-purpose addresses. */
const special = {
  ipv4: [
    ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
    ...["192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24"],
    "224.0.0.0/3",
    // Azure's own services answer at this one, from inside only.
    "168.63.129.16/32",
  ],
  // All but 2000::/3, and within it the ranges for tunnels, which can hold any IPv4 address, and for examples.
  ipv6: ["::/3", "4000::/2", "8000::/1", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"],
};

/** Whether an IP address is on the open internet: not private, loopback, link-local or otherwise reserved. */
export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 0 || address.includes("%")) return false;
  const family = isIP(address) === 4 ? "ipv4" : "ipv6";
  // One list for each family: Node would match every IPv4 address against `::/3`.
  const list = new BlockList();
  for (const [network = "", bits] of special[family].map((range) => range.split("/")))
    list.addSubnet(network, Number(bits), family);
  return !list.check(address, family);
}
