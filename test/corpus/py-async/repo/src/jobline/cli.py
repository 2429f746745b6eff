import argparse

from .policy import RetryPolicy, load_policy


def main(argv=None):
    parser = argparse.ArgumentParser(prog='jobline')
    parser.add_argument('command', choices=['plan'])
    parser.add_argument('--policy', help='JSON file with the retry settings')
    args = parser.parse_args(argv)
    policy = load_policy(args.policy) if args.policy else RetryPolicy()
    for number, delay in enumerate(policy.schedule(), 1):
        print(f'retry {number}: {delay:g}s')
    return 0
