from usps_srm.common.surroundings import settle

settle()  # before any other import: `python -m` looks in the working folder first

from usps_srm.cli import main  # noqa: E402

main()
