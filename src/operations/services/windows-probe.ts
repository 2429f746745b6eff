import { z } from "zod";

/** It asks only for locations, versions and settings. No variable is listed, since those hold keys. */
const script = String.raw`# Read-only: this changes nothing and sends nothing. It prints to this window.
& {
  $ErrorActionPreference = 'SilentlyContinue'
  $tools = foreach ($name in 'python', 'python3', 'py', 'pip', 'pytest', 'node', 'npm', 'git', 'wsl', 'docker') {
    foreach ($found in Get-Command $name -All -CommandType Application) {
      [ordered]@{
        name = $name
        path = $found.Source.Replace($HOME, '~')
        file_version = "$($found.Version)"
        store_alias = $found.Source -like '*\WindowsApps\*'
      }
    }
  }
  $pythons = Get-ChildItem 'HKCU:\Software\Python\PythonCore', 'HKLM:\Software\Python\PythonCore'
  [ordered]@{
    system = [Environment]::OSVersion.VersionString
    is_64_bit = [Environment]::Is64BitOperatingSystem
    powershell = "$($PSVersionTable.PSVersion)"
    execution_policy = "$(Get-ExecutionPolicy)"
    console_encoding = [Console]::OutputEncoding.WebName
    long_paths = (Get-ItemProperty 'HKLM:\SYSTEM\CurrentControlSet\Control\FileSystem').LongPathsEnabled -eq 1
    virtualenv_active = [bool]$env:VIRTUAL_ENV
    conda_active = [bool]$env:CONDA_PREFIX
    registered_pythons = @($pythons | ForEach-Object { $_.PSChildName })
    tools = @($tools)
  } | ConvertTo-Json -Depth 4
}
`;

export const windowsProbeSchema = z.object({
  executed: z.literal(false),
  note: z.string(),
  powershell_script: z.string(),
});

export const windowsProbe: z.output<typeof windowsProbeSchema> = {
  executed: false,
  note: "Nothing was run, and nothing was read from the user's computer. Ask the user to paste this script into PowerShell, look over what it prints, and paste that back.",
  powershell_script: script,
};
