#!/usr/bin/env bash
# Puts real rclpy and Fast DDS into a virtual environment, and builds there the message packages
# that have no wheels.  Usage: install_ros.sh VENV kilted|jazzy
set -euo pipefail
prefix=$(realpath "$1")
distro=$2
interfaces=$(realpath "$(dirname "$0")/interfaces")

# The wheels do not declare what building an interface package needs.
wheels=("rclpy[fastrtps]" common-interfaces rosidl-{default,core}-generators
        ament-{cmake,package,cmake-include-directories})
case $distro in
  kilted) wheels+=(ament-cmake-ros-core) ;;
  jazzy) wheels+=(ament-cmake-{ros,gmock,gtest,pytest} python-cmake-module) ;;
  *) echo "There are no wheels for ROS '$distro': use kilted or jazzy." >&2; exit 2 ;;
esac
"$prefix/bin/pip" install --quiet "${wheels[@]/#/ros-$distro-}" catkin-pkg setuptools numpy

# Their CMake exports point at folders that only the wheels' builder had.
sed -i -E 's|(INTERFACE_INCLUDE_DIRECTORIES )"/opt/python[^"]*"|\1""|' \
  "$prefix"/share/*/cmake/export_*_generator_pyExport.cmake

export PATH=$prefix/bin:$PATH AMENT_PREFIX_PATH=$prefix CMAKE_PREFIX_PATH=$prefix
for folder in "$interfaces"/*/; do
  name=$(basename "$folder")
  source=$prefix/src/$name
  echo "Building $name"
  rm -rf "$source"
  mkdir -p "$source"
  cp -r "$folder". "$interfaces/CMakeLists.txt" "$source"
  sed "s/@NAME@/$name/" "$interfaces/package.xml.in" > "$source/package.xml"
  {
    cmake -S "$source" -B "$source/build" -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX="$prefix" \
      -DPython3_EXECUTABLE="$prefix/bin/python" &&
    cmake --build "$source/build" --parallel "$(nproc)" --target install
  } > "$source/log" 2>&1 || { tail -n 40 "$source/log" >&2; exit 1; }
done
