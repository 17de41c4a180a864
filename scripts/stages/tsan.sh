# shellcheck shell=sh
# The suite under the thread sanitizer.

need_check
configure tsan -DXUV_SANITIZE=thread
build_and_test tsan "$@"
