@echo off
rem The twins of `make quickstart` and `make test` for Windows. PYTHON and ARGS mean what they do in the Makefile.
setlocal
cd /d "%~dp0"
if "%~1"=="quickstart" goto quickstart
if "%~1"=="test" goto test
echo Write .\make quickstart or .\make test. 1>&2
exit /b 2

:quickstart
call :install "train"
if errorlevel 1 exit /b 1
.venv\Scripts\belote-env train --set "evaluation.opponents=basic,heuristic,random" %ARGS%
exit /b %errorlevel%

:test
call :install "train,dev,onnx,openspiel,jax,hub"
if errorlevel 1 exit /b 1
rem The tests read the manual and their samples in the default encoding.
set PYTHONUTF8=1
.venv\Scripts\python -m pytest -q -n 2 --dist loadfile %ARGS%
exit /b %errorlevel%

:install
if exist .venv\Scripts\python.exe goto packages
rem The installer from python.org puts only `py` on the PATH, and conda only `python`.
if defined PYTHON goto venv
set PYTHON=python
python -c "import tomllib" >nul 2>&1
if errorlevel 1 set PYTHON=py
:venv
"%PYTHON%" -c "import tomllib" >nul 2>&1
if errorlevel 1 (
    echo Python 3.11 or newer is needed: install it, or set PYTHON to its path. 1>&2
    exit /b 1
)
"%PYTHON%" -m venv .venv
:packages
.venv\Scripts\python -m pip install --quiet --constraint constraints.txt --editable ".[%~1]"
exit /b %errorlevel%
